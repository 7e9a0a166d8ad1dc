// Equal spheres in an open box, by Project Chrono: ChSystemNSC, projected SOR and Bullet's collision detection.

#include <array>
#include <chrono>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <unordered_map>

#include "chrono/physics/ChBodyEasy.h"
#include "chrono/physics/ChSystemNSC.h"
#include "chrono/solver/ChIterativeSolverVI.h"

using namespace chrono;

// Bullet pads its boxes by absolute lengths, so grains must be about a unit wide: Chrono works in centimetres.
constexpr double PER_METRE = 100;

// Carries each pair's reaction into the next step, which Chrono's own warm start hardly does for spheres.
struct Reactions : ChCollisionSystem::NarrowphaseCallback {
    std::unordered_map<uint64_t, std::array<float, 6>> last, present;
    // Carrying all of it makes an unconverged bed jitter.
    float share = 1;

    void BeginStep() {
        last.swap(present);
        present.clear();
    }

    bool OnNarrowphase(ChCollisionInfo& contact) override {
        auto id = [](ChCollisionModel* model) { return uint64_t(model->GetPhysicsItem()->GetIdentifier()); };
        const uint64_t pair = id(contact.modelA) << 32 | id(contact.modelB);
        auto& reaction = present[pair];
        if (auto found = last.find(pair); found != last.end())
            for (int row = 0; row < 3; ++row) reaction[row] = share * found->second[row];
        contact.reaction_cache = reaction.data();
        return true;
    }
};

int main(int count, char** words) {
    std::map<std::string, double> given;
    for (const std::string& word : std::vector<std::string>(words + 1, words + count))
        given[word.substr(0, word.find('='))] = std::stod(word.substr(word.find('=') + 1));
    auto length = [&](const char* name) { return PER_METRE * given.at(name); };
    const double density = given.at("density") / std::pow(PER_METRE, 3);

    ChSystemNSC system;
    system.SetCollisionSystemType(ChCollisionSystem::Type::BULLET);
    // These are lost if they are set before the collision system exists.
    ChCollisionModel::SetDefaultSuggestedEnvelope(length("envelope"));
    ChCollisionModel::SetDefaultSuggestedMargin(length("envelope"));
    system.SetNumThreads(1);
    system.SetGravitationalAcceleration({length("gravity_x"), length("gravity_y"), length("gravity_z")});
    system.SetMaxPenetrationRecoverySpeed(length("recovery"));
    system.SetSolverType(ChSolver::Type::PSOR);
    auto solver = std::dynamic_pointer_cast<ChIterativeSolverVI>(system.GetSolver());
    solver->SetMaxIterations(int(given.at("iterations")));
    solver->SetTolerance(0);
    solver->EnableWarmStart(true);
    auto reactions = std::make_shared<Reactions>();
    reactions->share = float(given.at("keep"));
    system.GetCollisionSystem()->RegisterNarrowphaseCallback(reactions);

    auto material = chrono_types::make_shared<ChContactMaterialNSC>();
    material->SetFriction(float(given.at("friction")));
    material->SetRestitution(0);

    // The floor and the sides are thick slabs.
    const ChVector3d box(length("width"), length("width"), length("height"));
    const double thickness = 10 * length("radius");
    for (auto [axis, side] : {std::pair{2, -1}, {0, -1}, {0, 1}, {1, -1}, {1, 1}}) {
        ChVector3d size = box + 2 * thickness, centre = box / 2;
        size[axis] = thickness;
        centre[axis] += side * (box[axis] + thickness) / 2;
        auto slab = std::make_shared<ChBodyEasyBox>(size.x(), size.y(), size.z(), density, false, true, material);
        slab->SetPos(centre);
        slab->SetFixed(true);
        system.AddBody(slab);
    }

    std::vector<std::shared_ptr<ChBody>> spheres;
    std::ifstream bodies("bodies.txt");
    for (double x, y, z; bodies >> x >> y >> z;) {
        spheres.push_back(std::make_shared<ChBodyEasySphere>(length("radius"), density, false, true, material));
        spheres.back()->SetPos(ChVector3d(x, y, z) * PER_METRE);
        spheres.back()->SetUseGyroTorque(false);
        system.AddBody(spheres.back());
    }

    std::ofstream frames("frames.txt");
    frames.precision(10);
    std::chrono::duration<double> stepping{};
    for (long step = 1; step <= long(given.at("steps")); ++step) {
        const auto start = std::chrono::steady_clock::now();
        reactions->BeginStep();
        system.DoStepDynamics(given.at("step"));
        stepping += std::chrono::steady_clock::now() - start;
        if (step % long(given.at("frame_steps")) != 0) continue;
        for (const auto& sphere : spheres) {
            const ChVector3d centre = sphere->GetPos() / PER_METRE;
            frames << centre.x() << ' ' << centre.y() << ' ' << centre.z() << '\n';
        }
    }
    std::cout << stepping.count() << '\n';
    return frames.flush() ? 0 : 1;
}
