// Beacons over ns-3's IEEE 802.15.4 model, the peer of the channel suite.
//
// Usage: beacons PERIOD_S PERIODS BYTES_ON_AIR < positions
//
// Each line of the input is the x and y of a fixed node. In each period every node broadcasts once,
// at a fresh random time. The output is receptions a beacon, the share of beacons that never got
// the channel, and the seconds that the simulation took, without its set-up.
#include <ns3/core-module.h>
#include <ns3/lr-wpan-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>

#include <chrono>
#include <iostream>

using namespace ns3;

namespace {

// Preamble, delimiter and length; then a header with short addresses in one PAN, and the checksum.
constexpr uint32_t kPhyBytes = 6, kMacBytes = 11;

uint32_t bytesOnAir;
long received, refused;

void Broadcast(Ptr<LrWpanMac> mac) {
  McpsDataRequestParams request;
  request.m_srcAddrMode = request.m_dstAddrMode = SHORT_ADDR;
  request.m_dstPanId = mac->GetPanId();
  request.m_dstAddr = Mac16Address::GetBroadcast();
  mac->McpsDataRequest(request, Create<Packet>(bytesOnAir - kPhyBytes - kMacBytes));
}

void CheckSize(Ptr<const Packet> frame) {
  NS_ABORT_MSG_IF(frame->GetSize() + kPhyBytes != bytesOnAir, "a frame has " << frame->GetSize() + kPhyBytes << " bytes on the air");
}

void CountReception(McpsDataIndicationParams, Ptr<Packet>) { received++; }

void CountRefusal(McpsDataConfirmParams confirm) { refused += confirm.m_status == IEEE_802_15_4_CHANNEL_ACCESS_FAILURE; }

}  // namespace

int main(int argc, char** argv) {
  NS_ABORT_MSG_IF(argc != 4, "usage: beacons PERIOD_S PERIODS BYTES_ON_AIR < positions");
  const double period = std::stod(argv[1]);
  const int periods = std::stoi(argv[2]);
  bytesOnAir = std::stoi(argv[3]);

  NodeContainer nodes;
  for (double x, y; std::cin >> x >> y;) {
    auto place = CreateObject<ConstantPositionMobilityModel>();
    place->SetPosition({x, y, 0});
    nodes.Add(CreateObject<Node>());
    nodes.Get(nodes.GetN() - 1)->AggregateObject(place);
  }
  LrWpanHelper helper;  // Its channel has log-distance loss: 46.68 dB at 1 m, and exponent 3.
  NetDeviceContainer devices = helper.Install(nodes);
  helper.AssociateToPan(devices, 0);

  auto uniform = CreateObject<UniformRandomVariable>();
  for (uint32_t i = 0; i < devices.GetN(); i++) {
    auto device = DynamicCast<LrWpanNetDevice>(devices.Get(i));
    device->GetPhy()->SetMobility(nodes.Get(i)->GetObject<MobilityModel>());
    device->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(CheckSize));
    device->GetMac()->SetMcpsDataIndicationCallback(MakeCallback(CountReception));
    device->GetMac()->SetMcpsDataConfirmCallback(MakeCallback(CountRefusal));
    for (int k = 0; k < periods; k++) {
      Simulator::Schedule(Seconds((k + uniform->GetValue()) * period), Broadcast, device->GetMac());
    }
  }

  const auto start = std::chrono::steady_clock::now();
  Simulator::Run();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const double beacons = static_cast<double>(devices.GetN()) * periods;
  std::cout << received / beacons << ' ' << refused / beacons << ' ' << took.count() << '\n';
  Simulator::Destroy();
}
